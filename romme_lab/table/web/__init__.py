"""`romme play --web`: the person's seat in a browser."""
