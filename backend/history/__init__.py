"""What is made from a transcript: a document, or a digest for another agent."""
