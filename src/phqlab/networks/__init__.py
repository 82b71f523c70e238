"""The default encoders as ONNX graphs, built from their published weights and run without PyTorch."""
