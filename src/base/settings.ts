// Values from the environment.

/** A client that cannot expand `${NAME}` passes it on as it is, and means "not set". */
export function settingValue(raw: string | undefined): string | undefined {
  const value = raw?.trim();
  return value && !value.startsWith('${') ? value : undefined;
}
