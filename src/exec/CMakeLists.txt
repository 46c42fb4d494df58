joist_layer(exec PUBLIC joist_model)
