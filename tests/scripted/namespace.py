"""Runs inside a new network namespace: listen on loopback, hand the socket out, become the command."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 1

if __name__ == "__main__":
    channel, port, *command = sys.argv[1:]
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with (
        socket.create_server(("127.0.0.1", int(port))) as listener,
        socket.socket(fileno=int(channel)) as out,
    ):
        socket.send_fds(out, [b"."], [listener.fileno()])
    os.execvp(command[0], command)
