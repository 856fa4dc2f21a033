const LINE_FEED = 10;

/** The numbers of the lines that hold `text`, in either Unicode form. Works on bytes, so the encoding of the rest is no matter. */
export function linesHolding(content: Buffer, text: string): number[] {
  const lines = new Set<number>();
  for (const form of new Set([text.normalize('NFC'), text.normalize('NFD')])) {
    let line = 1;
    let lineEnd = content.indexOf(LINE_FEED);
    for (let at = content.indexOf(form); at >= 0; at = lineEnd < 0 ? -1 : content.indexOf(form, lineEnd + 1)) {
      for (; lineEnd >= 0 && lineEnd < at; line++) lineEnd = content.indexOf(LINE_FEED, lineEnd + 1);
      lines.add(line);
    }
  }
  return [...lines];
}
