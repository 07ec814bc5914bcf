"""A script for the inside of a jail: listen on its own loopback, hand the socket out, become the command.

Usage: listen.py DOOR PORT COMMAND...; DOOR is the gateway's Unix socket.
"""

import os
import socket
import sys

if __name__ == "__main__":
    door, port, *command = sys.argv[1:]
    with socket.create_server(("127.0.0.1", int(port))) as listener, socket.socket(socket.AF_UNIX) as channel:
        channel.connect(door)
        socket.send_fds(channel, [b"."], [listener.fileno()])
    os.execvp(command[0], command)
