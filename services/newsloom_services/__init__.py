"""Transport for the library: services, gateway and command line."""
