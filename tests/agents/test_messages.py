"""What ranks can send each other, and what they cannot."""

import io
import math
from pathlib import Path

import numpy as np
import pytest
import torch

from agents.messages import decode, encode


def test_plain_data_arrives_exactly():
    plain = [None, True, 2**70, 0.1 + 0.2, -math.inf, "ä\n\udcff", {"array": ["tensor", 1], "": {}}]
    assert repr(decode(encode(plain))) == repr(plain)
    assert repr(decode(encode((math.nan, np.int8(3), np.float64(1))))) == repr(
        [math.nan, np.int8(3), np.float64(1)]
    )


def test_arrays_and_tensors_keep_their_types_and_shapes():
    arrays = [
        np.arange(6).reshape(2, 3).T,
        np.zeros((0, 2), bool),
        np.ones(2, "i2,f4"),
        np.array(1),
    ]
    tensors = [torch.rand(2, 3, requires_grad=True).T, torch.tensor(1.5).bfloat16(), torch.ones(0)]
    got = decode(encode({"tensors": tensors, "arrays": arrays}) + b"  padding")
    for sent, arrived in zip(arrays + tensors, got["arrays"] + got["tensors"], strict=True):
        assert (type(arrived), arrived.dtype, arrived.shape) == (type(sent), sent.dtype, sent.shape)
        assert arrived.tolist() == sent.tolist()
    assert all(array.flags.writeable for array in got["arrays"])


@pytest.mark.parametrize("value", [Path(), {1: 2}, [{3}], np.array([None])])
def test_anything_else_is_refused(value):
    with pytest.raises((TypeError, ValueError), match=r"plain data|allow_pickle"):
        encode(value)


def test_a_pickle_inside_an_array_is_not_read():
    np.save(content := io.BytesIO(), np.array([Path()]))
    with pytest.raises(ValueError, match="allow_pickle"):
        decode(b'["array"]\n' + content.getvalue())
