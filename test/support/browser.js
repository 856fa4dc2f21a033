import { createRequire } from 'node:module';

/** Debian's Chromium, or the program that CHROMIUM names. */
export function launchChromium() {
  const { chromium } = createRequire(new URL('../tools/package.json', import.meta.url))('playwright-core');
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
}
