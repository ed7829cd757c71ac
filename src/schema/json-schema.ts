/** The keywords that decoding and message formatting use. Ajv handles the rest. */
export interface JsonSchema {
  readonly type?: string | readonly string[];
  readonly title?: string;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly additionalProperties?: JsonSchema | boolean;
  readonly items?: JsonSchema;
  readonly enum?: readonly unknown[];
  /** The remediation for any violation of this value except `type`: lowercase, with no final period. */
  readonly 'x-remediation'?: string;
  /** `warn` downgrades a violation of any sibling keyword except `type` to a warning. */
  readonly 'x-severity'?: string;
  /** The value is omitted from messages, since a credential may have been pasted into the field. */
  readonly 'x-confidential'?: boolean;
  /** Like `maxLength`, for a limit that Go counts in UTF-8 bytes. */
  readonly 'x-maxBytes'?: number;
  readonly [keyword: string]: unknown;
}

declare const valueType: unique symbol;

/** A schema whose values have the type `T` after `decodeWithSchema`. */
export type Schema<T> = JsonSchema & { readonly [valueType]?: T };
