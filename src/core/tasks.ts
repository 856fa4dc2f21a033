export interface Task {
  id: string;
}

export interface TaskState {
  tasks: Task[];
}
