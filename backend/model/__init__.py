"""The records and events that front ends see, and the pure reducers over them."""
