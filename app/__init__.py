"""The three front ends, the launcher, and the daemon's entry point."""
