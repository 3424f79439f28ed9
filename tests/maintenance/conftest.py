from support.log_fixtures import guide, opened, regular, replicas

__all__ = ["guide", "opened", "regular", "replicas"]
