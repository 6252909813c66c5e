"""What the replay and the web table share: cards, the table, and the panels beside it."""
