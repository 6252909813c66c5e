"""`romme compile`"""


def compile() -> None:
    """Compile the whole engine now, so that no later job waits for it: for instance in an image."""
    from romme_env.core.jobs import load_engine

    load_engine()
    print("The engine is compiled.")
