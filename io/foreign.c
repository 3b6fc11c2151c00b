#include "io/foreign.h"

#include <ctype.h>

#include "base/file.h"

typedef struct {
  const char *start;  // the file's first bytes
  const char *holds;  // text near the start or, where an archive lists its files, near the end
  const char *name, *advice;
} Format;

static const char SAVE[] = "save the sheet as CSV in UTF-8";
static const char EXPORT[] = "write the table as CSV, with a header such as `object,x,y`";
static const char NUMPY[] =
    "write it with numpy.savetxt(path, points, header='x y'), or give the array to dendex in "
    "Python";
static const char MATLAB[] = "write it as CSV with writetable, with the columns x and y";
static const char PANDAS[] =
    "write it with pandas' to_csv, or give the data frame to dendex in Python";
static const char R[] = "write the data frame with write.csv";
static const char DRAW[] = "export it as PNG, or list its lines as CSV with x1, y1, x2 and y2";

// The first that fits is taken.
static const Format FORMATS[] = {
    {"PK\3\4", "xl/workbook", "an Excel workbook (.xlsx)", SAVE},
    {"PK\3\4", "opendocument.spreadsheet", "an OpenDocument spreadsheet (.ods)", SAVE},
    {"PK\3\4", ".iwa", "an Apple Numbers document", SAVE},
    {"PK\3\4", "word/document", "a Word document", EXPORT},
    {"PK\3\4", ".npy", "a NumPy archive (.npz)", NUMPY},
    {"PK\3\4", "", "a zip archive", "unpack it with unzip"},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook (.xls), or another Office file", SAVE},
    {"\x93NUMPY", "", "a NumPy array (.npy)", NUMPY},
    {"MATLAB ", "MAT-file", "a MATLAB file (.mat)", MATLAB},
    {"# Created by Octave", "# type: ", "an Octave file", EXPORT},
    {"\x89HDF", "", "an HDF5 file", "a network goes before the inputs, and a table must be CSV"},
    {"CDF\1", "", "a NetCDF file", EXPORT},
    {"CDF\2", "", "a NetCDF file", EXPORT},
    {"PAR1", "", "a Parquet file", PANDAS},
    {"ARROW1", "", "an Arrow or Feather file", PANDAS},
    {"\x80\4\x95", "", "a Python pickle", PANDAS},
    {"\x80\5\x95", "", "a Python pickle", PANDAS},
    {"RDX", "\nX\n", "R data (.RData)", R},
    {"X\n", "\3\5", "R data (.rds)", R},
    {"SQLite format 3", "", "an SQLite database", EXPORT},
    {"$FL2", "", "an SPSS file (.sav)", EXPORT},
    {"<stata_dta>", "", "a Stata file (.dta)", EXPORT},
    {"Iout", "", "an ImageJ selection (.roi)",
     "save it with File > Save As > XY Coordinates, "
     "and add the header `x y`"},
    {"\x1f\x8b", "", "compressed with gzip", "unpack it with gunzip"},
    {"BZh", "1AY&SY", "compressed with bzip2", "unpack it with bunzip2"},
    {"\3757zXZ", "", "compressed with xz", "unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "", "compressed with Zstandard", "unpack it with unzstd"},
    {"7z\xbc\xaf", "", "a 7-Zip archive", "unpack it"},
    {"%PDF-", "", "a PDF document", DRAW},
    {"%!PS", "", "a PostScript drawing", DRAW},
    {"{\\rtf", "", "rich text (.rtf)", "save it as plain text"},
    {"<", "<svg", "an SVG drawing", DRAW},
    {"<", "<html", "a web page (HTML)", EXPORT},
    {"<", "<table", "a web page (HTML)", EXPORT},
    {"<?xml", "", "XML", EXPORT},
    {"{", "\":", "JSON", EXPORT},
    {"[", "\":", "JSON", EXPORT},
    {"[", "],", "JSON", EXPORT},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
};

// R compresses these, so that their first bytes are those of any gzip file.
static bool is_named_as_r_data(const char *path) {
  return file_has_extension(path, "rdata") || file_has_extension(path, "rda") ||
         file_has_extension(path, "rds");
}

static bool fits(const Format *format, const char *bytes, size_t size) {
  size_t start = strlen(format->start), held = strlen(format->holds), near = MIN(size, 1U << 16);
  return size >= start && memcmp(bytes, format->start, start) == 0 &&
         (memmem(bytes, near, format->holds, held) ||
          memmem(bytes + size - near, near, format->holds, held));
}

void foreign_explain(const char *bytes, size_t size, const char *path, Job *job) {
  size_t skipped = byte_order_mark(bytes, size);
  while (skipped < size && isspace((unsigned char)bytes[skipped])) skipped++;
  const Format *format = is_named_as_r_data(path) ? &(Format){"", "", "R data", R} : NULL;
  for (size_t i = 0; !format && i < LENGTH(FORMATS); i++)
    if (fits(&FORMATS[i], bytes + skipped, size - skipped)) format = &FORMATS[i];
  if (format)
    job_set_error(job, "%s: this is %s, which is not read as a table; %s", path, format->name,
                  format->advice);
}
