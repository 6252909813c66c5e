"""What all commands share: statistics, parallel work, the terminal and output files."""
