"""A load balancer on loopback that passes bytes on unread, and can drop its connections without a word."""

from __future__ import annotations

import contextlib
import select
import socket
import socketserver
import threading


class Tunnel(socketserver.ThreadingTCPServer):
    """With `socks`, it is a SOCKS5 proxy that notes the host that it is asked for, and goes to `target` anyway."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, target: int, socks: bool = False) -> None:
        super().__init__(("127.0.0.1", 0), Passage)
        self.target, self.socks, self.port = target, socks, self.server_address[1]
        self.hosts: list[str] = []
        self.generation = 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def silence(self) -> None:
        """The open connections stay open and acknowledge what is sent, but carry nothing."""
        self.generation += 1

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Passage(socketserver.BaseRequestHandler):
    server: Tunnel

    def handle(self) -> None:
        generation = self.server.generation
        with contextlib.suppress(OSError):  # Peers are killed on purpose.
            if self.server.socks:
                self.greet()
            self.carry(generation)
            while generation != self.server.generation and self.request.recv(65536):
                pass

    def greet(self) -> None:
        def read(size: int) -> bytes:
            return self.request.recv(size, socket.MSG_WAITALL)

        read(read(2)[1])
        self.request.sendall(b"\x05\x00")
        is_name = read(4)[3] == 3
        self.server.hosts.append(read(read(1)[0]).decode() if is_name else socket.inet_ntoa(read(4)))
        read(2)
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))

    def carry(self, generation: int) -> None:
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            other = {self.request: upstream, upstream: self.request}
            for each in other:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select(list(other), [], [])[0]:
                    data = source.recv(65536)
                    if not data or generation != self.server.generation:
                        return
                    other[source].sendall(data)
