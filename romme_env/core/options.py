"""The declarations of the options, for code outside this package."""

from romme_env.engine.declaring import Option, Setting, Topic
from romme_env.engine.options import OPTIONS

__all__ = ["OPTIONS", "Option", "Setting", "Topic"]
