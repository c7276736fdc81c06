format: 1
agents:
  reviewer:
    drift: merge
