"""What the neural models share: layers, the training loop, and the actor and the critic."""
