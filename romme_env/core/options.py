"""The declarations of the options, for code outside this package."""

from romme_env.engine.declaring import Below, Need, Option, Setting, Topic, settings_in
from romme_env.engine.options import OPTIONS

__all__ = ["OPTIONS", "Below", "Need", "Option", "Setting", "Topic", "settings_in"]
