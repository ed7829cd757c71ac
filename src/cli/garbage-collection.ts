// Settings of V8's garbage collector. Unlike the heap size limits, these take effect after startup.
import { setFlagsFromString } from 'node:v8';

const RSS_THRESHOLD_BYTES = 128 * 2 ** 20;
const MEMORY_POLL_MS = 10;

/**
 * Limits heap growth, for a command that discards most of what it reads. By default, V8 lets the heap grow to four
 * times the live size, and doubles the young generation as objects survive.
 */
export function collectGarbageEarly(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  // More frequent collections slow the reading of small objects, so they start only at `RSS_THRESHOLD_BYTES`.
  setFlagsFromString('--heap-growing-percent=110');
  const timer = setInterval(() => {
    if (process.memoryUsage.rss() < RSS_THRESHOLD_BYTES) return;
    setFlagsFromString('--heap-growing-percent=30');
    clearInterval(timer);
  }, MEMORY_POLL_MS).unref();
}

/**
 * Disables pretenuring for the server, whose objects rarely outlive a review. V8 may infer from startup that some are
 * long-lived and allocate them in the old generation, where only a full collection frees them.
 */
export function disablePretenuring(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
