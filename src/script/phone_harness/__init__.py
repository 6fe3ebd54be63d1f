"""What a script sees as `phone_harness`. Its `helpers` module is sent by the host."""
