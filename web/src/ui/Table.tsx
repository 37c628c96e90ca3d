import clsx from "clsx";
import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight } from "lucide-react";
import { useRef, type Key, type ReactNode } from "react";
import type { MetricUnit } from "../api/types";
import { withUnit, type CsvValue, type Sheet } from "../format/csv";
import { formatCount, UNKNOWN } from "../format/quantity";
import { useView } from "../view/url";
import { Button } from "./Button";
import { Download } from "./Download";
import { Pending } from "./States";
import "./table.css";

export interface Column<T> {
  title: string;
  icon?: ReactNode;
  numeric?: boolean;
  /** Holds buttons, so its title is for screen readers only. */
  actions?: boolean;
  /** Holds a picture, which the download leaves out. */
  drawn?: boolean;
  sorted?: "ascending" | "descending";
  onSort?: () => void;
  cell: (row: T) => ReactNode;
  /** For the download, which otherwise has the text that shows. */
  value?: (row: T) => CsvValue;
  unit?: MetricUnit;
  /** For a value in a unit that metrics do not have. */
  csvTitle?: string;
}

/** A column of a paged table. Its download holds rows that do not show, so it cannot go by the text that does. */
export type PagedColumn<T> = Column<T> & (Required<Pick<Column<T>, "value">> | { actions: true } | { drawn: true });

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  /** Undefined until they have loaded. */
  rows: T[] | undefined;
  rowKey: (row: T) => Key;
  error?: Error | null;
  empty?: ReactNode;
  compact?: boolean;
  /** What downloads in place of the rows that show; null if the panel has a download of its own. */
  sheet?: (() => Sheet | Promise<Sheet>) | null;
}

type SheetColumn<T> = Pick<Column<T>, "title" | "csvTitle" | "unit" | "value" | "actions" | "drawn">;

export function sheetOf<T>(columns: SheetColumn<T>[], rows: T[]): Sheet {
  const kept = columns.filter((column) => !column.actions && !column.drawn);
  return [
    kept.map(({ title, csvTitle, unit }) => csvTitle ?? withUnit(title, unit)),
    ...rows.map((row) => kept.map(({ value }) => value?.(row))),
  ];
}

export function Table<T>({ label, columns, rows, rowKey, error, empty, compact, sheet }: TableProps<T>) {
  const body = useRef<HTMLTableSectionElement>(null);
  if (!rows) return <Pending error={error} />;
  if (rows.length === 0) return empty;
  const classOf = (column: Column<T>) => clsx(column.numeric && "numeric", column.actions && "actions");
  function shown() {
    const textAt = (row: T, index: number) => {
      const text = body.current?.rows[rows!.indexOf(row)]?.cells[index]?.innerText.trim();
      return text === UNKNOWN ? null : text;
    };
    const all = columns.map((column, i) => ({ ...column, value: column.value ?? ((row: T) => textAt(row, i)) }));
    return sheetOf(all, rows!);
  }
  return (
    <div className={clsx("table", compact && "compact")} role="group" aria-label={label} tabIndex={0}>
      {sheet !== null && <Download name={label} sheet={sheet ?? shown} />}
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" className={classOf(column)} aria-sort={column.sorted}>
                <Heading {...column} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body}>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map((column) => (
                <td key={column.title} className={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Heading({ title, icon, actions, sorted, onSort }: Omit<Column<never>, "cell">) {
  if (actions) return <span className="visually-hidden">{title}</span>;
  if (!onSort)
    return (
      <span>
        {icon}
        {title}
      </span>
    );
  const Arrow = sorted === "ascending" ? ArrowUp : ArrowDown;
  return (
    <button type="button" onClick={onSort}>
      {title}
      {sorted && <Arrow aria-hidden />}
    </button>
  );
}

interface PagerProps {
  offset: number;
  limit: number;
  total?: number;
  /** By default it moves the page parameter that usePaging reads. */
  onTurn?: (page: number) => void;
}

export function Pager({ offset, limit, total = 0, onTurn }: PagerProps) {
  const view = useView();
  if (offset === 0 && total <= limit) return null;
  const page = offset / limit + 1;
  const turnTo = onTurn ?? ((page: number) => view.set({ page: page > 1 ? String(page) : null }));
  return (
    <div className="pager">
      {formatCount(Math.min(offset + 1, total))}–{formatCount(Math.min(offset + limit, total))} of {formatCount(total)}
      <Button
        icon={ChevronLeft}
        label="Previous page"
        disabled={page === 1}
        onClick={() => turnTo(Math.min(page - 1, Math.ceil(total / limit)))}
      />
      <Button
        icon={ChevronRight}
        label="Next page"
        disabled={offset + limit >= total}
        onClick={() => turnTo(page + 1)}
      />
    </div>
  );
}

/** A figure with a bar for its share of the column's largest. */
export function BarCell({ fraction, children }: { fraction: number; children: ReactNode }) {
  return (
    <span className="bar-cell">
      <span className="bar">
        <span style={{ width: `${100 * (fraction || 0)}%` }} />
      </span>
      <span>{children}</span>
    </span>
  );
}
