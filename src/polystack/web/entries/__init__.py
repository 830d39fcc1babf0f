"""A pupil's contest entry on the page. The program runs in the browser, and only what it prints comes here.

With no hold, the judge's lines do not depend on the answers, so the page gets them all at once:

    `desk`      -- the lines -->      the page's sandbox, which hands the program one line for each answer;
    `judge`     <-- the replies --    or a file of answers that the program wrote at home
    `board`     shows the judged moves, at the match's speed
"""
