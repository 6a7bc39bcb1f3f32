"""Each module here lists its races in `RACES`."""
