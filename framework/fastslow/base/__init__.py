"""What every other package stands on: errors, options, files and parallel work."""
