"""Models of responses that are split into fast and slow."""
