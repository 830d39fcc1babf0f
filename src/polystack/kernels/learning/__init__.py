"""The inner loops of training and of lifetime estimates."""
