export interface Notification {
  number: number;
  at: number;
  sort: string;
  text: string;
  link: string | null;
  sender: string | null;
  game: string | null;
  bundle: object | null;
  is_unread: boolean;
  is_over: boolean;
}

export interface InboxView {
  notifications: Notification[];
  unread: number;
  changes_at: number | null;
}
