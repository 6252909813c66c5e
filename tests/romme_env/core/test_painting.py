import gymnasium
import pytest

from romme_env.core.render.painting import HEIGHT, WIDTH, paint
from tests.support.positions_by_hand import at


def picture(hand="7H 8H *", other="2C 3C", stock="KD"):
    return paint(at("classic", [hand, other], table=["4S *5S 6S"], stock=stock).view())


def test_a_picture_shows_the_own_cards_and_no_hidden_one():
    assert (picture() != picture(hand="7H 8D *")).any()
    assert (picture() == picture(other="AS *", stock="2D")).all()


@pytest.mark.filterwarnings("ignore:.*Overwriting existing videos")
def test_gymnasium_records_a_video(tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make("Romme-v0", render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path), lambda episode: True) as env:
        _, info = env.reset(seed=1)
        for _ in range(3):
            *_, info = env.step(info["action_mask"].argmax())
    (video,) = tmp_path.glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        assert clip.size == [WIDTH, HEIGHT] and clip.n_frames == 4
