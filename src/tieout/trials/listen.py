"""A script for the inside of a jail: listen on its own loopback, hand the socket out, become the command.

Usage: listen.py HANDOVER PORT COMMAND...; HANDOVER is the gateway's Unix socket.
"""

import os
import socket
import sys

if __name__ == "__main__":
    handover, port, *command = sys.argv[1:]
    with socket.create_server(("127.0.0.1", int(port))) as listener, socket.socket(socket.AF_UNIX) as channel:
        channel.connect(handover)
        socket.send_fds(channel, [b"."], [listener.fileno()])
    os.execvp(command[0], command)
