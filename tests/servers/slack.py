"""A receiver in the place of a Slack incoming webhook."""

from servers.web import Reply, Request, WebServer, hang_up

SECRET = "T0001/B0001/s3cr3tw3bh00k"


class Slack(WebServer):
    """`messages` holds the texts that it accepted."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        # Given in turn, before anything is accepted again.
        self.refusals: list[Reply] = []
        self.down = False
        super().__init__()
        self.webhook = f"{self.url}/services/{SECRET}"

    def handle(self, request: Request) -> Reply:
        if self.down:
            return hang_up()
        if self.refusals:
            return self.refusals.pop(0)
        assert (request.method, request.path) == ("POST", f"/services/{SECRET}")
        assert request.json["mrkdwn"] is False
        assert 0 < len(request.json["text"]) < 4000
        self.messages.append(request.json["text"])
        return Reply(200, b"ok")
