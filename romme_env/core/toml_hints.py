"""What to write in place of a line that the TOML library has refused."""

import re
import tomllib

LONGEST_LINE = 200
_PLACE = re.compile(r"\(at (?:line (\d+), column \d+|end of document)\)")
_PLAIN = str.maketrans(
    dict.fromkeys("„“”‚‘’«»", '"') | dict.fromkeys("\u00a0\u202f\u2009", " ") | {"−": "-"}
)
_TRUTHS = {
    "true": "true",
    "yes": "true",
    "ja": "true",
    "false": "false",
    "no": "false",
    "nein": "false",
}


def explain_toml(text: str, error: tomllib.TOMLDecodeError) -> str:
    lines, place = text.rstrip().split("\n"), _PLACE.search(str(error))
    number = min(int(place[1]), len(lines)) if place and place[1] else len(lines)
    line, reason = lines[number - 1].strip(" \t")[:LONGEST_LINE], _PLACE.sub("", str(error)).strip()
    shown = "".join(one if one.isprintable() else " " for one in line)
    mended = None if _parses(line) else next(filter(_parses, _guesses(line)), None)
    if mended is None:
        return f"line {number}, `{shown}`: {reason}"
    cause = " it holds a no-break space;" * any(one in line for one in "\u00a0\u202f\u2009")
    return f"line {number}, `{shown}`:{cause} write `{mended}`"


def _guesses(line: str) -> list[str]:
    plain = line.translate(_PLAIN).strip()
    found = re.fullmatch(r"([^=:]+?)\s*[=:]\s*([^#]*?)\s*(#.*)?", plain)
    if not found or not found[2] or not plain.isprintable():
        return [plain] * plain.isprintable()
    key, value = found[1], found[2]
    values = [_TRUTHS.get(value.lower(), value)]
    if re.fullmatch(r"\d{1,3}([,. ]\d{3})+|\d+,\d+", value):  # 1,000,000 or 0,5
        is_decimal = re.fullmatch(r"0,\d+|\d+,(\d\d?|\d{4,})", value)
        values.append(value.replace(",", ".") if is_decimal else re.sub(r"\D", "", value))
    elif value[0] not in "[{":
        values.append('"{}"'.format(value.strip("\"'").replace("\\", "/")))
    return [plain, *(f"{key} = {one}" for one in values)]


def _parses(line: str) -> bool:
    try:
        tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return False
    return True
