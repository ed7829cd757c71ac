import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';

export interface HttpResponse {
  readonly status: number;
  readonly text: string;
}

/** Sends one HTTPS request on a new connection. Unlike `fetch`, it accepts a CA in `options`. */
export async function sendHttpsRequest(
  url: string,
  options: RequestOptions,
  body?: string | Buffer,
): Promise<HttpResponse> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { agent: false, ...options }, resolve)
      .on('error', reject)
      .end(body);
  });
  return { status: response.statusCode ?? 0, text: await text(response) };
}
