"""The compiled core. Nothing here checks its input; the classes around it do."""
