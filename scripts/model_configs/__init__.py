"""The experiments behind capture_model_configs.py."""
