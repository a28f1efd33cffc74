// A websocket to the server that served this page. It reconnects, and sends its options again.

const FIRST_DELAY = 250;
const LONGEST_DELAY = 5000;

export class Link {
  #socket;
  #options = {};
  #delay = FIRST_DELAY;

  constructor({ token, onReply, onState }) {
    const url = new URL(token ? `./?token=${encodeURIComponent(token)}` : "./", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#open(url, onReply, onState);
  }

  configure(options) {
    this.#options = options;
    this.send({ type: "configure", ...options });
  }

  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #open(url, onReply, onState) {
    this.#socket = new WebSocket(url, "malgil.v1");
    this.#socket.onmessage = (event) => onReply(JSON.parse(event.data));
    this.#socket.onopen = () => {
      this.#delay = FIRST_DELAY;
      this.configure(this.#options);
      onState(true);
    };
    this.#socket.onclose = () => {
      onState(false);
      setTimeout(() => this.#open(url, onReply, onState), this.#delay);
      this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY);
    };
  }
}
