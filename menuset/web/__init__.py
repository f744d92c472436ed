"""What `curate review` and `recognize serve` share: listening, and guarding what they answer."""
