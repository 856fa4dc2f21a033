// What a check of `doctor` returns.
import { asFailure } from '../../base/failure.js';
import type { StoreFault } from '../../store/store.js';

type Area = 'git' | 'hooks' | 'policy' | 'store' | 'agents';

/** With an `error`, the guard lets something through or cannot decide. With a `warning` it works, for now. */
export interface DoctorFinding extends StoreFault {
  area: Area;
  level: 'error' | 'warning';
}

export function warning(area: Area, problem: string, help?: string): DoctorFinding {
  return { area, level: 'warning', problem, help };
}

export function warnings(area: Area, faults: StoreFault[]): DoctorFinding[] {
  return faults.map((fault) => ({ area, level: 'warning', ...fault }));
}

export function errors(area: Area, faults: StoreFault[]): DoctorFinding[] {
  return faults.map((fault) => ({ area, level: 'error', ...fault }));
}

/** A check that fails is a finding too, and does not stop the others. */
export async function checked(
  area: Area,
  check: () => DoctorFinding[] | Promise<DoctorFinding[]>,
): Promise<DoctorFinding[]> {
  try {
    return await check();
  } catch (error) {
    const { message, help } = asFailure(error);
    return [{ area, level: 'error', problem: message, help }];
  }
}
