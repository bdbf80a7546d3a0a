/* The matrix as a Markdown table, for a manual or a merge request. */
#include "base/tools/escape.h"
#include "regress/reports/describe.h"
#include "regress/reports/report.h"

/* Entities are text to every dialect of Markdown; a backslash before '<' is not. */
static void print_text(const char *text, struct buffer *out)
{
	SCOPED(buffer_deinit) struct buffer escaped = { 0 };

	escape_text(&escaped, text);
	for (const char *at = buffer_text(&escaped); *at; at++) {
		if (strchr("<>&|", *at))
			buffer_printf(out, "&#%d;", *at);
		else
			buffer_printf(out, "%s%c", strchr("\\`*_[]~", *at) ? "\\" : "", *at);
	}
}

static void print_row(const struct matrix *matrix, const struct row *row, struct buffer *out)
{
	buffer_puts(out, "| ");
	print_text(row->name, out);
	buffer_puts(out, " | ");
	print_text(row->family, out);
	for (size_t i = 0; i < matrix->columns.count; i++) {
		SCOPED(buffer_deinit) struct buffer cell = { 0 };
		const char *stress = result_is_new_failure(&row->results[i]) ? "**" : "";

		describe_cell(&row->results[i], &cell);
		buffer_printf(out, " | %s", stress);
		print_text(buffer_text(&cell), out);
		buffer_puts(out, stress);
	}
	buffer_puts(out, " |\n");
}

void report_markdown(const struct matrix *matrix, const struct report_options *options,
		     struct buffer *out)
{
	(void)options;
	buffer_puts(out, "| Scenario | Family |");
	vector_each(column, &matrix->columns) {
		buffer_putc(out, ' ');
		print_text(subject_label(column->subject), out);
		buffer_puts(out, " |");
	}
	buffer_puts(out, "\n|---|---|");
	for (size_t i = 0; i < matrix->columns.count; i++)
		buffer_puts(out, "---|");
	buffer_putc(out, '\n');
	vector_each(row, &matrix->rows)
		print_row(matrix, row, out);
	buffer_puts(out, "| Total | |");
	for (size_t i = 0; i < matrix->columns.count; i++) {
		struct tally tally = matrix_tally(matrix, i);

		buffer_putc(out, ' ');
		describe_tally(&tally, ", ", out);
		buffer_puts(out, " |");
	}
	buffer_putc(out, '\n');
}
