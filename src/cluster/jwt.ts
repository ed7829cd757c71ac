/** Returns the claims of the JSON Web Token `token` without verifying it, or undefined if it is malformed. */
export function decodeJwtClaims(token: string): unknown {
  try {
    return JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  } catch {
    return undefined;
  }
}
