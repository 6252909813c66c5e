"""The signals that ask a process to stop."""

import signal
import threading


def stopping_signals() -> list[signal.Signals]:
    """Those that this thread may handle. Under `nohup`, a hang-up stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        return []
    hang_up = getattr(signal, "SIGHUP", None)  # Windows has none
    is_heeded = hang_up is not None and signal.getsignal(hang_up) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([hang_up] if hang_up and is_heeded else [])]
