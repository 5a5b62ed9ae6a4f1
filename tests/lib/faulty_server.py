"""faulty_server.py PORT FILE: a debuginfod server on loopback that goes wrong.

The URL's first folder says how, and FILE answers every request. It prints
each request's path.
"""
import http.server
import sys
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path, flush=True)
        fault = self.path.split("/")[1]
        if fault == "busy":
            self.send_error(503)
            return
        if fault == "silent":
            threading.Event().wait()
        with open(sys.argv[2], "rb") as file:
            body = b"<html>Log in</html>" if fault == "portal" else file.read()
        is_partial = fault in ("stalling", "breaking")
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:len(body) // 2] if is_partial else body)
        if fault == "stalling":
            threading.Event().wait()

    def log_message(self, *arguments):
        pass


server = http.server.ThreadingHTTPServer(
    ("127.0.0.1", int(sys.argv[1])), Handler)
print("listening", flush=True)
server.serve_forever()
