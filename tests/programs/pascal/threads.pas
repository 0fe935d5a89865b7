// expect: worker:3 { step:3000 }
// output: 3000
program threads;
{$mode objfpc}
{$ifdef unix}
uses CThreads;
{$endif}

var
  Total, I: LongInt;
  Started: array[1..3] of TThreadID;

procedure Step;
begin
  InterlockedIncrement(Total);
end;

function Worker(Argument: Pointer): PtrInt;
var
  Round: LongInt;
begin
  for Round := 1 to 1000 do
    Step;
  Result := 0;
end;

begin
  for I := 1 to 3 do
    Started[I] := BeginThread(@Worker);
  for I := 1 to 3 do
    WaitForThreadTerminate(Started[I], 0);
  WriteLn(Total);
end.
