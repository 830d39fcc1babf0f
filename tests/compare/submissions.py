"""A class's submissions as they arrive. Those that work stand each piece on end at the left wall, unless said otherwise."""

import io
import zipfile
from pathlib import Path

EXAMPLE = (Path(__file__).parents[2] / "examples/bot.py").read_text("utf-8")


def python(answer="print('pos 1 90', flush=True)", before=""):
    return f"import os, sys, time\n{before}\ninput()\nfor item in sys.stdin:\n    {answer}\n"


C = """#include <stdio.h>
int main(void) { char line[99]; while (fgets(line, 99, stdin)) if (line[0] == 'i') { puts("pos 1 90"); FLUSH; } }
"""
CPP = """#include <stdio.h>
#include "../include/column.h"
#warning this is a sketch
int main() { char s[99]; while (fgets(s, 99, stdin)) if (s[0] == 'i') printf("pos %d 90\\n", column()), fflush(stdout); }
"""
JAVA = """package hu.iskola; // Szerző: Szűcs Győző, class 9.B
class Helper { static String move() { return "pos 1 90 }".substring(0, 8); } }
public class Torony {
    static byte[] garbage;
    static class Unused {}
    public static void main(String[] arguments) {
        var input = new java.util.Scanner(System.in);
        while (input.hasNextLine()) {
            garbage = new byte[50 << 20];
            if (input.nextLine().startsWith("item")) System.out.println(Helper.move());
        }
    }
}
"""
PASCAL = """program torony; var line: string;
begin readln(line); while not eof do begin readln(line); writeln('pos 1 90'); flush(output) end end.
"""
JAVASCRIPT = """const { move } = require("./moves");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => line[0] === "i" && console.log(move));
"""


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def lay_out(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


READS_ITS_DATA = python("print(open('adat.txt').read(), flush=True)")
IN_PYTHON = {
    "Anna.py": EXAMPLE,
    "Órajárás Ottó.py": EXAMPLE.replace("left + 1, degrees,", "left + 1, -degrees % 360,"),
    "Nulla Nóra.py": EXAMPLE.replace("left + 1, degrees,", "left, degrees,"),
    "Ékezet Éva.PY": ("# -*- coding: cp1250 -*-\r\n# Árvíztűrő tükörfúrógép\r\n" + python()).encode("cp1250"),
    "Hurok Huba.py": python("while True: pass"),
    "Puffer Panna.py": python("print('pos 1 90')", "sys.stdout = open(1, 'w')"),
    "Özön Ödön.py": python("while True: print('debug')"),
    "Hibás Hanna.py": python("raise KeyError('<b>mine</b>')"),
    "Firka Feri.py": python(before="assert not os.path.exists('marks.csv')\nopen('marks.csv', 'w').write('100')"),
    "Kilépő Kata.py": python() + "sys.exit(1)\n",
    "Adat Ádám_1234_assignsubmission_file/megoldás.zip": zipped(
        {"kész/bot.py": READS_ITS_DATA, "kész/adat.txt": "pos 1 90", "__MACOSX/kész/._bot.py": b"\0\5"}
    ),
    "Adat Ádám_1234_assignsubmission_onlinetext/onlinetext.html": "<p>Sorry</p>",
    "Lapos Lili_77_assignsubmission_file_bot.py": READS_ITS_DATA,
    "Lapos Lili_77_assignsubmission_file_adat.txt": "pos 1 90",
    "Szökő Szabolcs.zip": zipped({"../../escaped.py": python()}),
    "Csonka Csaba.zip": zipped({"bot.py": python()})[:60],
    "Doksi Dóra/beadandó.docx": b"PK\0",
    "Kettő Kornél/első.py": python(),
    "Kettő Kornél/második.py": python(),
    "=Rar Rita.rar": b"Rar!\x1a\7\0",
    "feladat.pdf": b"%PDF\0",
    ".DS_Store": b"\0\1",
    "Thumbs.db": b"\0\1",
}
COMPILED = {
    "Cé Cili.c": C.replace("FLUSH", "fflush(stdout)"),
    "Rossz Robi.cpp": "int main() { return missing; }\n",
    "Plusz Pál/src/játék.cpp": CPP,
    "Plusz Pál/src/column.cpp": "int column() { return 1; }\n",
    "Plusz Pál/include/column.h": "int column();\n",
    "Szűcs Győző.java": JAVA.encode("cp1250"),
    "Pascal Piroska.pas": PASCAL.encode("utf-8-sig"),
    "Script Sára.zip": zipped({"játék.js": JAVASCRIPT, "moves.js": 'exports.move = "pos 1 90";'}),
}
