"""Prints the pid at the other end of the Unix socket on fd 3."""

import _socket
import sys

if sys.platform == "darwin":
    LEVEL, OPTION = 0, 2  # SOL_LOCAL, LOCAL_PEERPID
else:
    LEVEL, OPTION = _socket.SOL_SOCKET, _socket.SO_PEERCRED

# Both answers start with the pid.
print(int.from_bytes(_socket.socket(fileno=3).getsockopt(LEVEL, OPTION, 12)[:4], sys.byteorder))
