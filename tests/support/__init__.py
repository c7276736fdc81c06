"""What tests share: a scripted agent, and a Foredeck of their own to run it in."""
