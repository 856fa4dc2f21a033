const LINE_FEED = 10;

/**
 * Gives the numbers of the lines that hold `text`, in either Unicode form. It works on bytes, so the rest of a file may
 * be in any encoding.
 */
export function lineFinder(text: string): (content: Buffer) => number[] {
  const forms = [...new Set([text.normalize('NFC'), text.normalize('NFD')])].map((form) => Buffer.from(form));
  return (content) => {
    const lines: number[] = [];
    for (const form of forms) {
      let line = 0;
      let nextLine = 0;
      for (let at = content.indexOf(form); at >= 0; at = content.indexOf(form, nextLine)) {
        for (; nextLine <= at; line++) nextLine = content.indexOf(LINE_FEED, nextLine) + 1 || content.length;
        lines.push(line);
      }
    }
    return lines.length > 1 ? [...new Set(lines)] : lines;
  };
}
