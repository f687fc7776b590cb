       01  STATEMENT.
           05  ACCOUNT   PIC X(8).
           05  BRANCH    PIC X(3).
           05  PRODUCT   PIC X(4).
           05  HOLDER    PIC X(16).
           05  BALANCE   PIC S9(7)V99 SIGN LEADING SEPARATE.
