// One browser's network: a proxy that leads only to this computer, and that can be made to fail.

import { once } from "node:events";
import { createServer, request } from "node:http";

export class Network {
  isOffline = false;
  /** Decides on each request whose address ends so. It gets a route as Playwright's. */
  routes = new Map();
  #server = createServer((asked, reply) => this.#carry(asked, reply).catch(() => reply.destroy()));

  async listen() {
    // An idle connection that is closed just as the browser uses it would lose a script, which nothing asks for again.
    this.#server.keepAliveTimeout = 0;
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #carry(asked, reply) {
    const { hostname, port, pathname, search } = new URL(asked.url);
    const body = Buffer.concat(await asked.toArray());
    const route = {
      request: () => ({ url: () => asked.url, postData: () => String(body) }),
      abort: async () => reply.destroy(),
      async continue() {
        const { method, headers } = asked;
        const to = { host: "127.0.0.1", port, path: pathname + search, agent: false };
        const [answer] = await once(request({ ...to, method, headers }).end(body), "response");
        answer.pipe(reply.writeHead(answer.statusCode, answer.rawHeaders));
      },
    };
    if (this.isOffline || !hostname.endsWith(".test")) return route.abort();
    const [, handle] = [...this.routes].find(([ending]) => pathname.endsWith(ending)) ?? [];
    return handle ? handle(route) : route.continue();
  }
}
