questions: # id: points
  affine_forward: 2
  affine_backward: 4
  relu_forward: 1
  relu_backward: 2
  loss: 5
  loss_and_gradients: 6
