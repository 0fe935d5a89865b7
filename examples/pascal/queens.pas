// Counts the ways to place ten queens. -g keeps the names.
//
//   fpc -O2 -g queens.pas && weft record ./queens && weft report
program Queens;
{$mode objfpc}

const
  Size = 10;

type
  TBoard = class
    Columns: array[1..Size] of Integer;
    function IsSafe(Row, Column: Integer): Boolean;
    function Solutions(Row: Integer): Integer;
  end;

function TBoard.IsSafe(Row, Column: Integer): Boolean;
var
  Above: Integer;
begin
  for Above := 1 to Row - 1 do
    if (Columns[Above] = Column) or (Abs(Columns[Above] - Column) = Row - Above) then
      Exit(False);
  Result := True;
end;

function TBoard.Solutions(Row: Integer): Integer;
var
  Column: Integer;
begin
  if Row > Size then
    Exit(1);
  Result := 0;
  for Column := 1 to Size do
    if IsSafe(Row, Column) then
    begin
      Columns[Row] := Column;
      Inc(Result, Solutions(Row + 1));
    end;
end;

var
  Board: TBoard;
begin
  Board := TBoard.Create;
  WriteLn(Board.Solutions(1), ' solutions');
  Board.Free;
end.
