import ctypes

import pytest

import ruledsl.testing
from ruledsl.cancellation import Cancelled, CancelToken


def test_native_code_can_read_the_flag():
    token, other = CancelToken(), CancelToken()
    flag = ctypes.c_int32.from_address(token.address)
    token.check()
    assert flag.value == 0
    token.cancel()
    assert flag.value == 1 and token.is_cancelled() and not other.is_cancelled()
    with pytest.raises(ruledsl.testing.Cancelled):
        token.check()


def test_a_callback_is_asked_only_by_check_and_cancels_for_good():
    answers = iter([False, True, False])
    token = CancelToken(lambda: next(answers))
    assert not token.is_cancelled()
    token.check()
    for _ in range(2):
        with pytest.raises(Cancelled):
            token.check()
    assert token.is_cancelled()
